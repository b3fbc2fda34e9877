import { field, InputError, type Path, type ReadContext, readDocument, readManifests } from '../../lib/task-api.ts';
import { type ManifestValues, readOpenshiftProxy } from './from-openshift.ts';
import type { ProxySection } from './schema.ts';

const { choice, mapOf, openObject, optional, text } = field;

const values = optional(
  mapOf({ ...text({ verbatim: true }), minLength: 0, blankIsAbsent: true }, { blankIsAbsent: true }),
);
const manifest = openObject(
  { kind: choice(['Secret'], { expected: "Secret, or OpenShift's Proxy" }), data: values, stringData: values },
  { expected: 'a Kubernetes Secret manifest' },
);

/** The key under which the inventory names the file. */
export function manifestPath({ fromManifest }: ProxySection): Path {
  return ['proxy', fromManifest === undefined ? 'fromSecret' : 'fromManifest'];
}

/** The settings in a Secret or in OpenShift's Proxy object. Undefined when the file could not be read. */
export function readProxyManifest(context: ReadContext, section: ProxySection): ManifestValues | undefined {
  const given = section.fromManifest ?? section.fromSecret;
  if (given === undefined) return {};
  if (section.fromManifest && section.fromSecret)
    context.error(['proxy', 'fromSecret'], 'this is another name of "fromManifest"', 'Keep one of the two.');
  const path = manifestPath(section);
  const file = context.resolvePath(given, path);
  try {
    const manifests = readManifests(file, 'A relative path starts at the folder of the inventory file that holds it.');
    const [first, ...others] = manifests.filter(({ kind }) => kind.trim().toLowerCase() === 'proxy');
    return first ? readOpenshiftProxy(context, [first, ...others], path) : readSecret(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { place, message, remedy } of error.problems) context.error(path, `${place}: ${message}`, remedy);
    return undefined;
  }
}

/** The proxy variables in either letter case. As in Kubernetes, `stringData` wins over `data`. */
function readSecret(file: string): ManifestValues {
  const source = readDocument(file, manifest);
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
}
