// A repository on the node itself, in which newer versions of packages appear.
const FOLDER = '/srv/updates';

const INDEX = `for file in *.deb; do
  dpkg-deb --field "$file"
  printf 'Filename: ./%s\\nSize: %s\\nSHA256: %s\\n\\n' "$file" "$(stat -c %s "$file")" "$(sha256sum <"$file" | cut -d' ' -f1)"
done >Packages
echo 'deb [trusted=yes] file:${FOLDER} ./' >/etc/apt/sources.list.d/updates.list`;

const inRepository = (lab, names, script) =>
  Promise.all(names.map((name) => lab.exec(name, `set -e; mkdir -p ${FOLDER}; cd ${FOLDER}\n${script}\n${INDEX}`)));

/** Offers empty packages, given as NAME=VERSION. `postinst` is the body of their script. */
export function offer(lab, names, packages, postinst = '') {
  const build = (spec) => {
    const [name, version] = spec.split('=');
    return `mkdir -p tree/DEBIAN
      printf '%s\\n' 'Package: ${name}' 'Version: ${version}' 'Architecture: all' 'Maintainer: Lab' 'Description: For the lab' >tree/DEBIAN/control
      printf '%s\\n' '#!/bin/sh' '${postinst}' >tree/DEBIAN/postinst && chmod 755 tree/DEBIAN/postinst
      dpkg-deb -Znone --build tree ${name}_${version}.deb`;
  };
  return inRepository(lab, names, packages.map(build).join('\n'));
}

export async function install(lab, names, packages) {
  await offer(lab, names, packages);
  await inRepository(lab, names, `dpkg -i ${packages.map((spec) => `${spec.replace('=', '_')}.deb`).join(' ')}`);
}

/** Offers Debian's own packages again, scripts and all, with "+lab" after their versions. */
export function offerRebuilt(lab, names, packages) {
  const script = `apt-get -q update && apt-get download ${packages.join(' ')}
    for file in ${packages.map((name) => `${name}_*.deb`).join(' ')}; do
      rm -rf tree && dpkg-deb --raw-extract "$file" tree && rm "$file"
      sed -i '/^Version:/s/$/+lab/' tree/DEBIAN/control
      dpkg-deb -Znone --build tree "\${file%%_*}_lab.deb"
    done
    rm -r tree`;
  return inRepository(lab, names, script);
}

export const withdraw = (lab, names, spec) => inRepository(lab, names, `rm ${spec.replace('=', '_')}.deb`);

export async function versionsOn(lab, name, packages) {
  const query = `for name in ${packages.join(' ')}; do dpkg-query -W -f '\${Version}' $name 2>/dev/null; echo .; done`;
  return (await lab.exec(name, query)).stdout.split('\n').map((line) => line.slice(0, -1));
}
