export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function spread(milliseconds) {
  const [middle, least, most] = [median(milliseconds), Math.min(...milliseconds), Math.max(...milliseconds)].map(
    Math.round,
  );
  return `median ${middle} ms (${least} to ${most}, ${milliseconds.length} runs)`;
}

/** Prints each contender's runs against those of the first. */
export function printResults(results) {
  const timesOf = (runs) => runs.map(({ durationMs }) => durationMs);
  const base = median(timesOf(Object.values(results)[0]));
  for (const [name, runs] of Object.entries(results)) {
    const peak = Math.max(...runs.map(({ megabytes }) => megabytes));
    const processor = Math.round(median(runs.map(({ processorMs }) => processorMs)));
    const controller = peak ? `; controller ${processor} ms, ${peak} MB` : '';
    const ratio = (median(timesOf(runs)) / base).toFixed(2);
    console.log(`  ${name.padEnd(22)}${ratio.padStart(6)} x  ${spread(timesOf(runs))}${controller}`);
  }
}
