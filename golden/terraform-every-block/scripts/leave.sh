echo leave
