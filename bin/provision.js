#!/usr/bin/env node
import { load } from './bundle.js';

process.exitCode = await load('cli').main(process.argv.slice(2));
