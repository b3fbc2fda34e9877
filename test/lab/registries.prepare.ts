import { prepare as prepareRpm } from './rpm.prepare.ts';
import { IMAGES } from './versions/images.ts';

export async function prepare({ includesLong }) {
  if (includesLong) for (const debian of [12, 13, 14]) await IMAGES[debian].ensure();
  await prepareRpm({ includesLong });
}
