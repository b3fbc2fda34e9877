// Fields that routers and routes share. Their patterns are why no value can break out of HAProxy's files.
import { field } from '../../lib/task-api.ts';

const { mapOf, text } = field;

type Text = ReturnType<typeof text>;

const LABEL = '[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?';

export const DOMAIN = new RegExp(`^(?=.{1,253}$)(?![\\d.]+$)${LABEL}(\\.${LABEL})*\\.?$`);

export function domain(description: string, expected = 'a DNS name such as shop.example.test'): Text {
  return text({ pattern: DOMAIN.source, expected, description });
}

export function objectName(description: string, fallback?: string): Text {
  return text({
    pattern: '^[A-Za-z0-9][\\w.-]{0,99}$',
    expected: 'a name of up to 100 letters, digits, ".", "_" and "-"',
    description,
    default: fallback,
  });
}

export function labels(description: string): ReturnType<typeof mapOf<Text>> {
  return mapOf(text({ minLength: 0 }), { blankIsAbsent: true, description });
}

export function headers(description: string): ReturnType<typeof mapOf<Text>> {
  const value = text({ pattern: '^[^\\x00-\\x1f\\x7f]{1,4096}$', expected: 'one line of up to 4096 characters' });
  const propertyNames = text({ pattern: '^[A-Za-z0-9][\\w-]{0,99}$', expected: 'a header name such as X-Team' });
  return mapOf(value, { propertyNames, blankIsAbsent: true, description });
}

export function canonicalDomain(name: string): string {
  return name.toLowerCase().replace(/\.$/, '');
}
