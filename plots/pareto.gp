# Speed against space. The front is a series without a marker; a point is named where there is room.
do for [i = 1:(exists('tag_count') ? tag_count : 0)] {
    if (tag_panel[i] == panel) {
        set label shown(tag[i]) at first tag_x[i], tag_y[i] center front \
            font (tag_on_front[i] ? bold : small) textcolor rgb (tag_on_front[i] ? ink : faint)
    }
}
plot for [b = first:last] data index b using col_bits:(marker[owner(b)] < 0 ? column(col_speed) : NaN) \
         with lines ls owner(b), \
     for [b = first:last] data index b using col_bits:col_low:(0):(span(col_low, col_high)) \
         with vectors nohead lc rgb colour[owner(b)] lw 1, \
     for [b = first:last] data index b using col_bits:col_speed with points ls owner(b) dt solid
