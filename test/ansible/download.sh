#!/bin/sh
# Installs ansible-core from conda-forge in OUT/conda. Usage: download.sh OUT
for installer in micromamba mamba conda; do
  command -v "$installer" >/dev/null || continue
  "$installer" create --yes --quiet --prefix "$1/conda" --override-channels --channel conda-forge ansible-core=2.20 >&2 && exit
  echo 'conda-forge gave no ansible-core 2.20.' >&2
  exit 69
done
echo 'Install micromamba, mamba or conda, which fetches ansible-core from conda-forge.' >&2
exit 69
