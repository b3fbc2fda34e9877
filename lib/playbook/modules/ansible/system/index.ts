import type { Module } from '../../module.ts';
import { alternatives } from './alternatives.ts';
import { authorizedKey } from './authorized-key.ts';
import { cron } from './cron.ts';
import { firewalld } from './firewalld.ts';
import { group } from './group.ts';
import { hostname } from './hostname.ts';
import { localeGen } from './locale-gen.ts';
import { modprobe } from './modprobe.ts';
import { mount } from './mount.ts';
import { opensshKeypair } from './openssh-keypair.ts';
import { pamLimits } from './pam-limits.ts';
import { pamd } from './pamd.ts';
import { reboot } from './reboot.ts';
import { seboolean } from './seboolean.ts';
import { selinux } from './selinux.ts';
import { service } from './service.ts';
import { sysctl } from './sysctl.ts';
import { systemdService } from './systemd-service.ts';
import { timezone } from './timezone.ts';
import { ufw } from './ufw.ts';
import { user } from './user.ts';

export const SYSTEM_MODULES: Module[] = [
  alternatives,
  authorizedKey,
  cron,
  firewalld,
  group,
  hostname,
  localeGen,
  modprobe,
  mount,
  opensshKeypair,
  pamLimits,
  pamd,
  reboot,
  seboolean,
  selinux,
  service,
  sysctl,
  systemdService,
  timezone,
  ufw,
  user,
];
