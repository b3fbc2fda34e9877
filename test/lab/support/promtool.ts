import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { defineExtra } from '../harness/extras.ts';

const SCRIPT = fileURLToPath(new URL('download-promtool.sh', import.meta.url));

export const promtool = defineExtra('promtool', [SCRIPT], (out) => execa('bash', [SCRIPT, out]));

/** Rejects if Prometheus' parser or its linter objects to the text. */
export const checkMetrics = (input) => execa(join(promtool.folder, 'promtool'), ['check', 'metrics'], { input });
