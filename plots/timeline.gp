# A figure as a replay goes on, with a dotted line at the clock's cost if it is a time.
if (exists('clock')) {
    set arrow from graph 0, first clock to graph 1, first clock nohead back lc rgb faint lw 1 dt 3
    set label 'clock alone' at graph 1, first clock offset screen -dx(2), -dy(9) right front \
        font small textcolor rgb faint
}
# Markers are few, and staggered so that lines which coincide can be told apart.
plot for [b = first:last] data index b using col_time:col_value with lines ls owner(b), \
     for [b = first:last] data index b every marker_step::((owner(b) - 1) % marker_step) \
         using col_time:col_value with points ls owner(b) dt solid
