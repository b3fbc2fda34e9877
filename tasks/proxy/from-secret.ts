import { field, InputError, type ReadContext, readDocument } from '../../lib/task-api.ts';

const { choice, mapOf, openObject, optional, text } = field;

const values = optional(
  mapOf({ ...text({ verbatim: true }), minLength: 0, blankIsAbsent: true }, { blankIsAbsent: true }),
);
const manifest = openObject(
  { kind: choice(['Secret'], { expected: 'Secret' }), data: values, stringData: values },
  { expected: 'a Kubernetes Secret manifest' },
);

type SecretValues = Partial<Record<'http' | 'https' | 'noProxy', string>>;

/** The proxy variables in a Secret manifest, in either letter case. As in Kubernetes, `stringData` wins over `data`. */
export function readProxySecret(context: ReadContext, file: string): SecretValues | undefined {
  try {
    const source = readDocument(
      context.resolvePath(file, ['proxy', 'fromSecret']),
      manifest,
      'A relative path starts at the folder of the inventory file that holds it.',
    );
    const { data = {}, stringData = {} } = source.data;
    const decoded = (key: string): string | undefined => {
      const encoded = data[key]?.replaceAll(/\s/g, '');
      if (encoded === undefined) return undefined;
      if (/^([A-Za-z\d+/]{4})*([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(encoded))
        return String(Buffer.from(encoded, 'base64'));
      source.error(['data', key], 'this is not base64', 'Plain values go under "stringData".');
      return undefined;
    };
    const valueOf = (key: string): string | undefined => {
      const [upper, lower] = [key, key.toLowerCase()].map((name) => (stringData[name] ?? decoded(name))?.trim());
      if (upper && lower && upper !== lower)
        source.error([], `${key} and ${key.toLowerCase()} differ`, 'Keep one of the two: nodes get both spellings.');
      return upper || lower || undefined;
    };
    const found = { http: valueOf('HTTP_PROXY'), https: valueOf('HTTPS_PROXY'), noProxy: valueOf('NO_PROXY') };
    if (!Object.values(found).some(Boolean)) {
      source.error([], 'it has none of HTTP_PROXY, HTTPS_PROXY and NO_PROXY', 'Add them under "stringData" or "data".');
    }
    source.finish();
    return found;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { place, message, remedy } of error.problems)
      context.error(['proxy', 'fromSecret'], `${place}: ${message}`, remedy);
    return undefined;
  }
}
