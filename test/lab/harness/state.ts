import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATE } from './paths.ts';

export interface LabState {
  debian: number;
  images: string;
  /** Set once `npm run lab -- up` has finished. Any other lab without an owner is a leftover. */
  kept: boolean;
}

const FILE = join(STATE, 'lab.json');

export function hasState() {
  return existsSync(FILE);
}

export function readState(): LabState {
  return JSON.parse(readFileSync(FILE, 'utf8'));
}

export function writeState(state: LabState) {
  writeFileSync(`${FILE}.new`, JSON.stringify(state));
  renameSync(`${FILE}.new`, FILE);
}
