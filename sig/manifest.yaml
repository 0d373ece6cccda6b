dependencies:
  - name: optparse
