// What `update-alternatives --display` prints, in the wording of Debian and in that of Red Hat.

export interface Follower {
  name: string;
  path: string;
  link: string | undefined;
}

export interface Alternative {
  path: string;
  priority: number;
  family: string | undefined;
  followers: Follower[];
}

export interface LinkGroup {
  isManual: boolean;
  link: string | undefined;
  current: string | undefined;
  alternatives: Alternative[];
}

export function parseDisplay(output: string): LinkGroup {
  const links = new Map(
    [...output.matchAll(/^\s*(?:slave|follower) (\S+) is (.*)$/gm)].map(([, name, link]) => [name, link]),
  );
  const paragraphs = output.matchAll(/^(\/.*?) - (?:family (\S+) )?priority (-?\d+)((?:\n\s+.*)*)/gm);
  return {
    isManual: / - (status is )?manual/.test(output),
    link: /^\s*link \S+ is (.*)$/m.exec(output.replace(/^\s*link best version is .*$/m, ''))?.[1],
    current: /^\s*link currently points to (.*)$/m.exec(output)?.[1],
    alternatives: [...paragraphs].map(([, path = '', family, priority, rest = '']) => ({
      path,
      family,
      priority: Number(priority),
      followers: [...rest.matchAll(/^\s+(?:slave|follower) (\S+): (\/.*)$/gm)].map(([, name = '', target = '']) => ({
        name,
        path: target,
        link: links.get(name),
      })),
    })),
  };
}
