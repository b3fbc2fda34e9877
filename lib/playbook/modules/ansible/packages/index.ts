import type { Module } from '../../module.ts';
import { apt } from './apt.ts';
import { aptKey } from './apt-key.ts';
import { aptRepository } from './apt-repository.ts';
import { deb822Repository } from './deb822-repository.ts';
import { debconf } from './debconf.ts';
import { dnf } from './dnf.ts';
import { dpkgSelections } from './dpkg-selections.ts';
import { getent } from './getent.ts';
import { anyPackage } from './package.ts';
import { packageFacts } from './package-facts.ts';
import { rpmKey } from './rpm-key.ts';
import { serviceFacts } from './service-facts.ts';
import { setup } from './setup.ts';
import { yumRepository } from './yum-repository.ts';
import { zypper } from './zypper.ts';

export const PACKAGE_MODULES: Module[] = [
  anyPackage,
  apt,
  dnf,
  zypper,
  deb822Repository,
  aptRepository,
  aptKey,
  yumRepository,
  rpmKey,
  dpkgSelections,
  debconf,
  setup,
  packageFacts,
  serviceFacts,
  getent,
];
