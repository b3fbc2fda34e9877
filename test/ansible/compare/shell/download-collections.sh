#!/bin/sh
# Installs ansible-core 2.20 with Ansible's collections from conda-forge in OUT/conda, and links them as OUT/collections.
# Usage: download-collections.sh OUT
for installer in micromamba mamba conda; do
  command -v "$installer" >/dev/null || continue
  "$installer" create --yes --quiet --prefix "$1/conda" --override-channels --channel conda-forge \
    ansible-core=2.20 ansible=13 netaddr passlib jmespath >&2 || break
  cd "$1" && ln -s "$(dirname "$(find conda/lib -maxdepth 3 -name ansible_collections)")" collections
  exit
done
echo 'Ansible 13 comes from conda-forge, through micromamba, mamba or conda, and none of them gave it.' >&2
exit 69
