import { whyLeftOut } from './harness/extras.ts';
import { image, layouts } from './rpm/images.ts';

export async function prepare({ includesLong }) {
  if (!includesLong) return;
  await image.ensure();
  if (!whyLeftOut([image])) await layouts.ensure();
}
