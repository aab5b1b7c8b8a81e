/* Calls the source that has been generated for the digits model. It needs only the C library.
 *
 *     run_generated < images.bin
 *
 * It reads images of 32 x 32 raw floats until the input ends, and prints the ten logits of each.
 */

#include <stdio.h>
#include <stdlib.h>

void digits(const float x[1][1][32][32], float logits[1][10]);

int main(void) {
  float image[1][1][32][32], logits[1][10];
  size_t bytes;
  while ((bytes = fread(image, 1, sizeof image, stdin)) == sizeof image) {
    digits((const float(*)[1][32][32])image, logits);
    for (int digit = 0; digit < 10; digit++) printf("%.9g%c", logits[0][digit], digit < 9 ? ' ' : '\n');
  }
  if (bytes) fputs("run_generated: the input ends within an image\n", stderr);
  return bytes ? EXIT_FAILURE : EXIT_SUCCESS;
}
