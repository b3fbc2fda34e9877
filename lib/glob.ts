/** `*` stands for any text and `?` for one character; everything else stands for itself. */
export function matchesGlob(pattern: string, text: string): boolean {
  if (!/[*?]/.test(pattern)) return pattern === text;
  // Only the latest star is ever widened. A regular expression would try all of them, in exponential time.
  let star = -1;
  let starEnd = 0;
  let next = 0;
  for (let at = 0; at < text.length; ) {
    if (pattern[next] === '*') {
      star = next++;
      starEnd = at;
    } else if (pattern[next] === '?' || pattern[next] === text[at]) {
      next++;
      at++;
    } else if (star >= 0) {
      next = star + 1;
      at = ++starEnd;
    } else return false;
  }
  return /^\**$/.test(pattern.slice(next));
}
