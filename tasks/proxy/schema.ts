import { field, type Static } from '../../lib/task-api.ts';
import { CONSUMERS, type Consumer, PUBLIC_CONSUMERS } from './consumers.ts';

const { choice, either, flag, list, object, off, optional, secret, text } = field;

const switches = Object.fromEntries(CONSUMERS.map((name) => [name, optional(flag())]));

const reach = {
  scope: optional(
    choice(['node', 'runtime'], { default: 'node', description: 'The whole node, or only the container runtimes.' }),
  ),
  consumers: optional(
    object(switches as Record<Consumer, (typeof switches)[string]>, {
      blankIsAbsent: true,
      description: 'Single switches, on top of `scope`. A unit that is off still inherits what `systemd` sets.',
    }),
  ),
};

const proxy = object({
  http: optional(
    text({ expected: 'a URL such as http://proxy.example.test:3128', description: 'The proxy for http:// URLs.' }),
  ),
  https: optional(
    text({ expected: 'a URL such as http://proxy.example.test:3128', description: 'The proxy for https:// URLs.' }),
  ),
  username: optional(text({ verbatim: true, description: 'As it is, with no percent-encoding.' })),
  password: optional(secret({ description: 'As it is, with no percent-encoding.' })),
  noProxy: optional(
    list(text(), { blankIsAbsent: true, description: 'A list or one string; added to what the cluster itself needs.' }),
  ),
  fromSecret: optional(
    text({ description: 'A Kubernetes Secret manifest with HTTP_PROXY, HTTPS_PROXY and NO_PROXY.' }),
  ),
  testUrls: optional(
    list(text({ pattern: '^https?://[^\\s/]\\S*$', expected: 'an http:// or https:// URL' }), {
      blankIsAbsent: true,
      description: 'Tried before the proxy or the trust set changes, and by `provision check`.',
    }),
  ),
  exposeCredentials: optional(
    list(choice(PUBLIC_CONSUMERS), {
      blankIsAbsent: true,
      description: 'Consumers that get the login although other users than root can then read it.',
    }),
  ),
  ...reach,
});

export const sections = { proxy: either([proxy, off()], { description: 'The HTTP proxy; `false` removes it.' }) };
export const nodeKeys = {
  proxy: either([object(reach), off()], {
    description: "This node's `scope` and `consumers`; `false` removes its proxy.",
  }),
};

export type ProxySection = Static<typeof proxy>;
export type Reach = Pick<ProxySection, 'scope' | 'consumers'>;
