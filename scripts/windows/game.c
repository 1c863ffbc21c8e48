// A tiny outside game that builds for both Linux and Windows.
//
//   game                    a worker on stdin and stdout
//   game REQUESTS REPLIES   a batch through files
//   game --seed SEED        one match
//   game --echo WORD...     prints each word on a line, to show what a shell passed
//   game --with-child       a worker that first starts `game --heartbeat`, and never ends it (Windows only)
//   game --heartbeat        adds to heartbeat.txt ten times a second, for a minute
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <process.h>
#endif

static void reply(FILE *replies, long seed) {
    fprintf(replies, "{\"score\": %.3f, \"win\": %s}\n", seed * 37 % 101 / 8.0, seed % 3 ? "true" : "false");
    fflush(replies);
}

static int serve(FILE *requests, FILE *replies) {
    char line[1000];
    while (fgets(line, sizeof line, requests)) reply(replies, atol(strstr(line, "\"seed\":") + strlen("\"seed\":")));
    return 0;
}

int main(int count, char **words) {
    const char *mode = count > 1 ? words[1] : "";
    if (!strcmp(mode, "--seed")) {
        reply(stdout, atol(words[2]));
        return 0;
    }
    if (!strcmp(mode, "--echo")) {
        for (int at = 2; at < count; at++) puts(words[at]);
        return 0;
    }
    if (!strcmp(mode, "--heartbeat")) {
        for (int beat = 0; beat < 600; beat++) {
            FILE *file = fopen("heartbeat.txt", "a");
            fputc('.', file);
            fclose(file);
            usleep(100000);
        }
        return 0;
    }
#ifdef _WIN32
    if (!strcmp(mode, "--with-child")) {
        _spawnl(_P_NOWAIT, words[0], "game", "--heartbeat", NULL);
        while (access("heartbeat.txt", F_OK)) usleep(10000);
    }
#endif
    return count == 3 ? serve(fopen(words[1], "r"), fopen(words[2], "w")) : serve(stdin, stdout);
}
