// Gives main() the semihosting command line. picolibc's own start-up code for that also installs a
// trap handler, which makes a crash look like an exit.
#include <semihost.h>

int __real_main(int argc, char** argv);

int __wrap_main(void) {
  static char line[1024];
  static char* arguments[2 + sizeof line / 2];
  arguments[0] = "";
  int count = 1;
  sys_semihost_get_cmdline(line, sizeof line);
  for (char* letter = line; *letter; ++letter) {
    if (*letter == ' ') {
      *letter = 0;
    } else if (letter == line || !letter[-1]) {
      arguments[count++] = letter;
    }
  }
  return __real_main(count, arguments);
}
