import type { Module } from '../../module.ts';
import { service } from './service.ts';
import { sysctl } from './sysctl.ts';
import { systemdService } from './systemd-service.ts';

export const SYSTEM_MODULES: Module[] = [service, sysctl, systemdService];
