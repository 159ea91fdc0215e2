/* The HTML, CSS and JavaScript of this folder, which embed.cmake compiles into the command. */
#ifndef CLI_ASSETS_ASSETS_H
#define CLI_ASSETS_ASSETS_H

/* The content of the file called `name`, such as "page.html"; NULL if there is none. */
const char *asset_text(const char *name);

#endif
