#!/bin/sh
# Stands in for fping, which needs privileges. It sends nothing: 127.0.0.1 answers, no other does.
case " $* " in
*" -h "*) echo "   -S, --src=IP" && exit ;;
*" -c1 "*) echo "127.0.0.1 : [0], 64 bytes, 0.05 ms" && exit ;;
esac
count=$(echo " $*" | sed 's/.* -C *\([0-9]*\).*/\1/')
while read -r host; do
  times=
  for index in $(seq 0 $((count - 1))); do
    if [ "$host" = 127.0.0.1 ]; then
      echo "$host : [$index], 64 bytes, 0.05 ms (0.05 avg, 0% loss)"
      times="$times 0.05"
    else
      times="$times -"
    fi
  done
  echo "$host :$times"
done
