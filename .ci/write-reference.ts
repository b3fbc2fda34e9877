import { writeFileSync } from 'node:fs';
import { currentModulesPage, MODULES_PAGE } from './module-reference.ts';
import { currentPage, PAGE } from './reference.ts';

writeFileSync(PAGE, currentPage());
writeFileSync(MODULES_PAGE, currentModulesPage());
