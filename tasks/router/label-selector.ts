export type Labels = Record<string, string>;

const KEY = '[A-Za-z0-9][\\w./-]*';
const VALUE = '[\\w.-]*';
const EXISTS = new RegExp(`^(!?)\\s*(${KEY})$`);
const EQUALS = new RegExp(`^(${KEY})\\s*(==?|!=)\\s*(${VALUE})$`);
const IN_SET = new RegExp(`^(${KEY})\\s+(in|notin)\\s*\\(([\\w.,\\s-]*)\\)$`);

/** A Kubernetes label selector as a test, or the requirement in it that cannot be read. */
export function parseLabelSelector(selector: string): ((labels: Labels) => boolean) | { unreadable: string } {
  const requirements = selector.split(/,(?![^(]*\))/).map((part) => part.trim());
  const tests = requirements.map(parseRequirement);
  const unreadable = requirements[tests.indexOf(undefined)];
  return unreadable === undefined ? (labels) => tests.every((test) => test?.(labels)) : { unreadable };
}

function parseRequirement(requirement: string): ((labels: Labels) => boolean) | undefined {
  const [, negation, lone] = EXISTS.exec(requirement) ?? [];
  if (lone) return (labels) => Object.hasOwn(labels, lone) === !negation;
  const [, key, operator, list = ''] = EQUALS.exec(requirement) ?? IN_SET.exec(requirement) ?? [];
  const values = list.split(',').map((value) => value.trim());
  if (!key || values.some((value) => /\s/.test(value))) return undefined;
  const isNegated = operator === '!=' || operator === 'notin';
  return (labels) => values.includes(labels[key] as string) !== isNegated;
}
