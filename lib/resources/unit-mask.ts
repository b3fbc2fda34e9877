import { mapProbe } from '../remote/probe.ts';
import { readEnabling } from './enabling.ts';
import { oneStep } from './one-step.ts';
import type { Relations, Resource } from './resource.ts';
import { shortName, systemctl } from './service.ts';
import { type Setting, settingKind, settingResource } from './setting.ts';

type MaskState = {
  masked: boolean;
  /** The package itself masks it, which `systemctl unmask` leaves alone. */
  isByVendor?: boolean;
  force?: boolean;
};

/** A unit that nothing can start, or one that is free of such a mask. */
export function unitMask(unit: string, wanted: Pick<MaskState, 'masked' | 'force'>, relations: Relations): Resource {
  return settingResource(maskSetting, unit, wanted, relations);
}

const maskSetting: Setting<MaskState> = {
  kind: 'unit-mask',
  idOf: (unit) => `unit-mask:${shortName(unit)}`,
  read: (unit) =>
    mapProbe(readEnabling(unit), ({ mask }) => ({
      masked: mask?.startsWith('/etc/') ?? false,
      isByVendor: /^\/(usr|lib)\//.test(mask ?? ''),
    })),
  change(unit, live, { masked = live.masked, force }) {
    if (masked === live.masked || live.isByVendor) return undefined;
    const to = (on: boolean): string => systemctl(on ? 'mask' : 'unmask', ...(force ? ['--force'] : []), '--', unit);
    return oneStep(masked ? 'mask' : 'unmask', unit, { script: to(masked), undo: to(!masked) });
  },
};

export const unitMaskKind = settingKind(maskSetting);
