// The real apt and dpkg on a scratch node, with a database, settings and a repository of its own.
import { existsSync } from 'node:fs';
import { describeOnScratch } from '../engine/support/scratch-cluster.ts';
import { isRoot } from '../engine/support/scratch-node.ts';

export const describeWithApt = isRoot && existsSync('/usr/bin/apt-get') ? describeOnScratch : describe.skip;

const DPKG =
  'Package: dpkg\nStatus: install ok installed\nVersion: 1\nArchitecture: all\nMaintainer: x\nDescription: x\n';

/** `offers` has the fields of each package, by "NAME VERSION". Each holds /srv/opt/NAME and the setting /srv/NAME.conf. */
export function withApt(node, offers: Record<string, string>) {
  node.write('/var/lib/dpkg/status', DPKG);
  node.write('/srv/own/etc/apt/sources.list', 'deb [trusted=yes] copy:/srv/repository ./\n');
  node.write('/srv/own/etc/apt/apt.conf', 'APT::Sandbox::User "root";\n');
  for (const [title, fields] of Object.entries(offers)) {
    const [name, version] = title.split(' ');
    const folder = `/srv/build/${name}_${version}`;
    const control = `Package: ${name}\nVersion: ${version}\nArchitecture: all\nMaintainer: x\nDescription: x\n${fields && `${fields}\n`}`;
    node.write(`${folder}/DEBIAN/control`, control);
    node.write(`${folder}/DEBIAN/conffiles`, `/srv/${name}.conf\n`);
    node.write(`${folder}/srv/${name}.conf`, 'default\n');
    node.write(`${folder}/srv/opt/${name}`, version);
  }
  node.exec(`set -e
    mkdir -p /srv/repository /var/lib/dpkg/updates /var/lib/dpkg/info /var/lib/apt/lists/partial /run/tmp
    cd /srv/own
    mkdir -p etc/apt/sources.list.d etc/apt/preferences.d etc/apt/apt.conf.d etc/dpkg var/cache/apt/archives/partial var/log/apt tmp
    for place in etc/apt etc/dpkg var/cache var/log tmp; do mount -n --bind $place /$place; done
    for folder in /srv/build/*; do dpkg-deb -Znone --build "$folder" "/srv/repository/\${folder##*/}.deb"; done`);
  const publish = (pattern = '*') =>
    node.exec(`cd /srv/repository; for file in ${pattern}.deb; do
      dpkg-deb --field $file; printf 'Filename: ./%s\\nSize: %s\\nSHA256: %.64s\\n\\n' $file $(wc -c <$file) "$(sha256sum $file)"
    done >Packages; touch -d "@$(($(stat -c %Y /var/lib/apt/lists/*Packages* 2>/dev/null || date +%s) + 1))" Packages`);
  publish();
  return {
    publish,
    update: () => node.exec('apt-get update'),
    /** Each "NAME VERSION" that is installed. */
    installed: () =>
      node
        .exec(`dpkg-query -W -f '\${db:Status-Status} \${Package} \${Version}\\n'`)
        .split('\n')
        .flatMap((line) => /^installed (?!dpkg )(.*)/.exec(line)?.[1] ?? []),
  };
}
