import { writeFileSync } from 'node:fs';
import { currentPage, PAGE } from './reference.ts';

writeFileSync(PAGE, currentPage());
