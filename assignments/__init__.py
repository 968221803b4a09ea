"""The bundled assignments and their prompts, which `pcagrade init` copies into a course."""
