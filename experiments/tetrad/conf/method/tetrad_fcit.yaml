function: experiments/tetrad/tetrad_search.py:learn
algorithm: Fcit
jar: ${oc.env:TETRAD_JAR}
files: ${.jar}  # so that another release of Tetrad is run again
