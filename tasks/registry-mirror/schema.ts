import { allOptional, field, type Static } from '../../lib/task-api.ts';

const { choice, either, flag, list, mapOf, object, optional, secret, text } = field;

const url = text({
  pattern: '^https?://[\\w.:\\[\\]-]+(/[\\w./~-]*)?$',
  expected: 'a URL such as https://mirror.example.test:5443',
  description: 'The mirror. A path must be the whole API root, such as /v2/docker-hub.',
});

const entry = object({
  url,
  ...allOptional({
    ca: text({ description: 'A file, a folder or PEM text, trusted for this mirror only.' }),
    direct: flag({ default: true, description: "Whether the mirror's host is added to NO_PROXY." }),
    username: text({
      pattern: '^[^:\\x00-\\x1f]+$',
      expected: 'a user name without ":"',
      description: "The login at the mirror's host and port.",
    }),
    password: secret({ description: 'Its password or token.' }),
    client: object(
      {
        certificate: text({ description: 'A PEM file or inline PEM: the certificate, then its chain.' }),
        key: optional(
          secret({
            description: "Its unencrypted key, or the name of its file. Default: the one in the certificate's file.",
          }),
        ),
      },
      { description: "The client certificate for the mirror's host and port." },
    ),
  }),
});

const runtime = choice(['containerd', 'crio', 'podman'], { aliases: { 'cri-o': 'crio' } });

export const sections = {
  registryMirrors: mapOf(either([url, entry, list(either([url, entry]), { minItems: 1 })]), {
    propertyNames: text({
      pattern: '^(_default|[a-z\\d][a-z\\d.-]*(:\\d{1,5})?)$',
      expected: 'a registry such as docker.io, or _default for all',
    }),
    description: 'For each registry, a mirror or a list of mirrors in the order of trial. `{}` removes them.',
  }),
  registryRuntimes: list(runtime, {
    minItems: 1,
    description: 'The programs that get `registryMirrors` on control planes and workers. Default: `containerd`.',
  }),
};

export const nodeKeys = {
  registryRuntimes: list(runtime, {
    description: 'The programs that get `registryMirrors` on this node, whatever its roles. `[]` means none.',
  }),
};

export type Entry = Static<typeof entry>;
export type Runtime = Static<typeof runtime>;
export type Sections = { [Key in keyof typeof sections]: Static<(typeof sections)[Key]> };
export type NodeKeys = { registryRuntimes: Runtime[] };
