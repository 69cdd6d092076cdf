# A figure as a replay goes on, with a dotted line at `mark` if there is one.
if (exists('mark')) {
    set arrow from graph 0, first mark to graph 1, first mark nohead back lc rgb faint lw 1 dt 3
    set label mark_name at graph 1, first mark offset screen -dx(2), dy(8) right front \
        font small textcolor rgb faint
}
# Markers are few, and staggered so that lines which coincide can be told apart.
plot for [b = first:last] data index b using col_time:col_value with lines ls owner(b), \
     for [b = first:last] data index b every marker_step::((owner(b) - 1) % marker_step) \
         using col_time:col_value with points ls owner(b) dt solid
