#!/bin/sh
# A CI job: fails the build if a built texture has drifted from its approved copy.
# Usage: gate.sh APPROVED BUILT REPORTS. Publish REPORTS/texup.xml as test results, and REPORTS/texup.html to look at.
set -eu
"${TEXUP:-texup}" compare "$1" "$2" --min-psnr 38 --min-ssim 0.97 --max-flip 0.05 \
    --junit "$3/texup.xml" --html "$3/texup.html"
