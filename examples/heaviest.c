/* A bot in C: it plays the tile that scores most.
 *
 *   cc -O2 -o heaviest_c heaviest.c && chickensim check ./heaviest_c
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) > 0) {
        /* "moves":["5-1","5-2"],"points":[6,7] */
        char *move = strchr(strstr(line, "\"moves\""), '[');
        char *points = strchr(strstr(line, "\"points\""), '[');
        long most = -1, best_covers = 0, best_leaves = 0;
        while (*points != ']') {
            long covers = strtol(strchr(move, '"') + 1, &move, 10);
            long leaves = strtol(move + 1, &move, 10);
            long scores = strtol(points + 1, &points, 10);
            move++;
            if (scores >= most) {
                most = scores;
                best_covers = covers;
                best_leaves = leaves;
            }
        }
        printf("%ld-%ld\n", best_covers, best_leaves);
        fflush(stdout);
    }
    return 0;
}
