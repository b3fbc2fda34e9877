import { homedir, userInfo } from 'node:os';

// Looked up once: the answer may come from a directory server.
const account = lookUp();

export function localUser(): string {
  return account?.username ?? process.env.USER ?? 'root';
}

/** What runs a ProxyCommand or LocalCommand. A service account's own shell refuses every command. */
export function localShell(): string {
  const shell = process.env.SHELL;
  return shell && !/\/(nologin|false)$/.test(shell) ? shell : '/bin/sh';
}

/** ssh takes the home folder from the account and ignores $HOME, which provision follows. */
export function isOwnHome(): boolean {
  return homedir() === account?.homedir;
}

/** Undoes ssh's expansion of `~/.ssh`. */
export function withTilde(path: string): string {
  const folder = `${account?.homedir}/.ssh/`;
  return path.startsWith(folder) ? `~/.ssh/${path.slice(folder.length)}` : path;
}

function lookUp(): { username: string; homedir: string } | undefined {
  try {
    return userInfo();
  } catch {
    // Containers often run under a user id that has no name.
    return undefined;
  }
}
