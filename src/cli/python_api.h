/* `cuprobe --python WORD...`: what the Python package of this release asks of the command. */
#pragma once

#define PYTHON_API_FLAG "--python"

int python_api_run(int count, char **words);
