"""Small copies of the official downloads, in their layout, from made-up faces."""

import zipfile

POSES = {39: "profile", 68: "semifrontal"}


def menpo2d(file, faces):
    """`Menpo2D.zip`, from faces by their number of points. The first 50 of each are for training."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for points, items in faces.items():
            for split, part in {"Train": items[:50], "Test": items[50:]}.items():
                rows = []
                for number, face in enumerate(part):
                    image = f"image/{POSES[points]}/{number}.jpg"
                    archive.writestr(f"Menpo2D/{split}/{image}", b"\xff\xd8")
                    # A box and five detector points come before the landmarks.
                    rows.append(f"{image} {'7.5 ' * 14}{' '.join(f'{value:.3f}' for value in face.flat)}\n")
                name = f"Menpo2D_{POSES[points]}_{split.lower()}.txt"
                archive.writestr(f"Menpo2D/{split}/{name}", "".join(rows))
                archive.writestr(f"__MACOSX/Menpo2D/{split}/._{name}", b"\0\5\26\7")
    return file
