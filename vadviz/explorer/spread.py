from vadviz.explorer.uncertainty import measure as measure  # TEMP
