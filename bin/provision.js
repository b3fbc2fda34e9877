#!/usr/bin/env node
const { load } = require('./bundle.js');

// Node would exit 0 if the run never came to an end.
process.exitCode = 1;
load('cli')
  .main(process.argv.slice(2))
  .then((status) => (process.exitCode = status));
