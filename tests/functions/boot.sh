#!/bin/sh
echo "%name% listens on %port% of ${HOSTNAME%%.*}" > "/etc/$%name%"
printf '%{x} %s\n' %tls% <zone>
