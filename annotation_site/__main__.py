from annotation_site.commands import main

main(prog_name="raterlab")
