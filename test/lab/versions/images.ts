import { debianImages } from '../harness/image/images.ts';

/**
 * | Debian | HAProxy | Keepalived | containerd |
 * | 11     | 2.2     | 2.1        | 1.4        |
 * | 12     | 2.6     | 2.2        | 1.6        |
 * | 13     | 3.0     | 2.3        | 1.7        |
 * | 14     | 3.2     | 2.3        | 2          |
 */
export const IMAGES = Object.fromEntries([11, 12, 13, 14].map((debian) => [debian, debianImages(debian)]));
