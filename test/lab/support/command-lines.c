// Preloaded into every program on a node: appends the program's command line to a file that only root can read.
#include <stdio.h>

__attribute__((constructor)) static void record(int count, char **words) {
  static char buffer[1 << 21];
  FILE *file = fopen("/run/command-lines", "ae");
  if (!file) return;
  // One write for the whole line, so that programs that start together do not split each other's words.
  setvbuf(file, buffer, _IOFBF, sizeof buffer);
  for (int index = 0; index < count; index++) fprintf(file, "%s ", words[index]);
  fputc('\n', file);
  fclose(file);
}
