// Loaded into a measured process, which then reports on itself.
process.on('exit', () =>
  require('node:fs').writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())),
);
