import { field, partial, type Static, subsection } from '../../lib/task-api.ts';
import { CONSUMERS, type Consumer, PUBLIC_CONSUMERS } from './consumers.ts';

const { choice, either, flag, list, off, secret, text } = field;

const switches = Object.fromEntries(CONSUMERS.map((name) => [name, flag()]));

const reach = {
  scope: choice(['node', 'runtime'], {
    default: 'node',
    description: 'The whole node, or only the container runtimes.',
  }),
  consumers: subsection(
    'Turns single consumers on or off, overriding `scope`. A unit that is off still inherits the `systemd` values.',
    switches as Record<Consumer, (typeof switches)[string]>,
  ),
};

const proxy = partial({
  http: text({ expected: 'a URL such as http://proxy.example.test:3128', description: 'The proxy for http:// URLs.' }),
  https: text({
    expected: 'a URL such as http://proxy.example.test:3128',
    description: 'The proxy for https:// URLs.',
  }),
  username: text({ verbatim: true, description: 'For the proxy login, without percent-encoding.' }),
  password: secret({ description: 'For the proxy login, without percent-encoding.' }),
  noProxy: list(text(), {
    blankIsAbsent: true,
    description: 'A list or one string, added to the entries derived from the cluster.',
  }),
  fromManifest: text({
    description:
      "A file with OpenShift's Proxy object, or with a Secret that has HTTP_PROXY, HTTPS_PROXY and NO_PROXY.",
  }),
  fromSecret: text({ description: 'Another name of `fromManifest`.' }),
  testUrls: list(text({ pattern: '^https?://[^\\s/]\\S*$', expected: 'an http:// or https:// URL' }), {
    blankIsAbsent: true,
    description: 'Fetched before the proxy or the CAs change, and by `provision check`.',
  }),
  exposeCredentials: list(choice(PUBLIC_CONSUMERS), {
    blankIsAbsent: true,
    description: 'Consumers that get the login even though every user can then read it.',
  }),
  ...reach,
});

export const sections = { proxy: either([proxy, off()], { description: 'The HTTP proxy; `false` removes it.' }) };
export const nodeKeys = {
  proxy: either([partial(reach), off()], {
    description: "This node's `scope` and `consumers`; `false` removes its proxy.",
  }),
};

export type ProxySection = Static<typeof proxy>;
export type Reach = Pick<ProxySection, 'scope' | 'consumers'>;
