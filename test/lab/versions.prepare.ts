import { IMAGES } from './versions/images.ts';

export async function prepare({ includesLong }) {
  if (includesLong) for (const images of Object.values(IMAGES)) await images.ensure();
}
