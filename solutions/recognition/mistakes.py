"""Mistakes that students make in the recognition assignment."""

from autograder.key.edits import Mistake

IN_PLACE = "Arrays are shared with the caller, so writing into one changes the caller's data."

EDGES = [
    Mistake(
        "sobel-flipped",
        "sobel",
        {"return gx, gy": "return -gx, -gy"},
        "the kernels are flipped, as in a true convolution",
        "Try an image that gets brighter to the right. Which sign should gx have?",
    ),
    Mistake(
        "sobel-swapped",
        "sobel",
        {"return gx, gy": "return gy, gx"},
        "x and y are swapped",
        "An image's first index is the row, and moving from row to row changes y.",
    ),
    Mistake(
        "sobel-y-up",
        "sobel",
        {"padded[2:] - padded[:-2]": "padded[:-2] - padded[2:]"},
        "y is taken to point up",
        "In an image, y is the row number, so it grows downwards.",
    ),
    Mistake(
        "sobel-zero-border",
        "sobel",
        {'mode="edge"': 'mode="constant"'},
        "the image is padded with zeros",
        "A black frame is an edge that is not in the picture. A flat image has no gradient.",
    ),
    Mistake(
        "sobel-mirrored-border",
        "sobel",
        {'mode="edge"': 'mode="reflect"'},
        "the image is mirrored about its outermost pixels",
        "Which pixel inside is nearest to one just outside the border?",
    ),
    Mistake(
        "sobel-wraps-uint8",
        "sobel",
        {"image.astype(float)": "image"},
        "the arithmetic is done in uint8",
        "A gradient can be negative or above 255, and uint8 can hold neither.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "direction-swapped",
        "gradient_direction",
        {"np.arctan2(gy, gx)": "np.arctan2(gx, gy)"},
        "the angle is measured from the y axis",
        "A gradient along x has angle 0. Look up the order of arctan2's arguments.",
    ),
    Mistake(
        "direction-rounds-down",
        "gradient_direction",
        {"np.round(": "np.floor("},
        "the angle is rounded down",
        "Each direction is the middle of its range of angles: 40 degrees is nearest to 45.",
    ),
    Mistake(
        "direction-absolute",
        "gradient_direction",
        {"np.round(degrees / 45)": "np.round(np.abs(degrees) / 45)"},
        "a negative angle just loses its sign",
        "Sketch -45 degrees and its opposite. Dropping the sign gives the other diagonal.",
    ),
    Mistake(
        "direction-divides-by-zero",
        "gradient_direction",
        {"np.arctan2(gy, gx)": "np.arctan(np.where(gx == 0, 0, gy) / np.where(gx == 0, 1, gx))"},
        "the angle is taken to be 0 wherever gx is 0",
        "A gradient with no x part can still point straight up or down.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "thin-along-edge",
        "thin",
        {"[:, direction]": "[:, (direction + 2) % 4]"},
        "the neighbours are taken along the edge",
        "The gradient points across an edge, and across is the way in which it must get thinner.",
    ),
    Mistake(
        "thin-diagonals-swapped",
        "thin",
        {"[:, direction]": "[:, -direction % 4]"},
        "the two diagonals are swapped",
        "Since y grows downwards, 45 degrees points down and to the right.",
    ),
    Mistake(
        "thin-one-neighbour",
        "thin",
        {"np.maximum(ahead, behind)": "ahead"},
        "only the neighbour ahead is compared",
        "A peak has lower ground on both sides.",
    ),
    Mistake(
        "thin-wraps",
        "thin",
        {"np.pad(magnitude, 1)": 'np.pad(magnitude, 1, mode="wrap")'},
        "neighbours wrap round to the far side of the image",
        "Negative indices and np.roll both wrap round. What lies outside the image here?",
    ),
    Mistake(
        "thin-drops-ties",
        "thin",
        {"magnitude >= np": "magnitude > np"},
        "a pixel must beat both neighbours",
        "A clean step gives two equal magnitudes side by side. That edge must not vanish.",
        edge=True,
    ),
    Mistake(
        "hysteresis-four-neighbours",
        "hysteresis",
        {"if candidates[ny, nx]": "if (ny == y or nx == x) and candidates[ny, nx]"},
        "diagonal neighbours do not count",
        "A thin, slanting edge is a chain of pixels that touch only at their corners.",
    ),
    Mistake(
        "hysteresis-one-step",
        "hysteresis",
        {"frontier.append([ny, nx])": "pass"},
        "only the weak pixels that touch a strong one are marked",
        "A weak pixel that has been marked passes the mark on to its own neighbours.",
    ),
    Mistake(
        "hysteresis-one-sweep",
        "hysteresis",
        {
            "np.argwhere(edges)": "np.argwhere(candidates)[::-1]",
            "for ny in range(max(y - 1, 0), min(y + 2, edges.shape[0])):": (
                "for ny in range(y, y + 1):"
            ),
            "for nx in range(max(x - 1, 0), min(x + 2, edges.shape[1])):": (
                "for nx in range(x, x + 1):"
            ),
            "candidates[ny, nx] and not edges[ny, nx]": (
                "edges[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].any()"
            ),
            "frontier.append([ny, nx])": "pass",
        },
        "the image is swept only once, in reading order",
        "A chain can lead up or to the left, through pixels that the sweep has already passed.",
    ),
    Mistake(
        "hysteresis-strict",
        "hysteresis",
        {">= high": "> high", ">= low": "> low"},
        "a magnitude must be above a threshold to reach it",
        '"At least" includes the threshold itself.',
        edge=True,
    ),
    Mistake(
        "canny-sums-gradients",
        "canny",
        {"np.hypot(gx, gy)": "np.abs(gx) + np.abs(gy)"},
        "the magnitude is |gx| + |gy|",
        "That makes a diagonal edge look stronger than a level one of the same contrast.",
    ),
    Mistake(
        "hysteresis-in-place",
        "hysteresis",
        {"candidates = magnitude >= low": "magnitude[magnitude < low] = 0; candidates = magnitude"},
        "the faint pixels are erased in the caller's array",
        IN_PLACE,
        named_by="property",
    ),
    Mistake(
        "canny-no-thinning",
        "canny",
        {"thin(np.hypot(gx, gy), gradient_direction(gx, gy))": "np.hypot(gx, gy)"},
        "the magnitudes are not thinned",
        "Hysteresis decides which ridges to keep. It does not make them narrow.",
    ),
    Mistake(
        "canny-squared-magnitude",
        "canny",
        {"np.hypot(gx, gy)": "gx**2 + gy**2"},
        "the magnitude is left squared",
        "The thresholds are lengths, and a sum of squares is the square of a length.",
    ),
]

DETECTION = [
    Mistake(
        "iou-plus-one",
        "box_iou",
        {
            "bottom_right - top_left": "bottom_right - top_left + 1",
            "A[:, 2:] - A[:, :2]": "A[:, 2:] - A[:, :2] + 1",
            "B[:, 2:] - B[:, :2]": "B[:, 2:] - B[:, :2] + 1",
        },
        "1 is added to each width and height",
        "These coordinates are positions on a ruler, not the numbers of the first and last pixel.",
    ),
    Mistake(
        "iou-negative-overlap",
        "box_iou",
        {"np.maximum(bottom_right - top_left, 0)": "(bottom_right - top_left)"},
        "boxes that are apart get a negative overlap",
        "Work out the intersection of two boxes that do not touch. What should its width be?",
    ),
    Mistake(
        "iou-clips-area",
        "box_iou",
        {
            "np.maximum(bottom_right - top_left, 0).prod(axis=2)": (
                "np.maximum((bottom_right - top_left).prod(axis=2), 0)"
            )
        },
        "the overlap's area is kept from being negative, but not its sides",
        "Boxes that are apart both ways have two negative sides, whose product is positive.",
    ),
    Mistake(
        "iou-double-counts",
        "box_iou",
        {"area_B - intersection": "area_B"},
        "the union is the sum of the two areas",
        "A box's IoU with itself is 1. How often does the sum count the shared part?",
    ),
    Mistake(
        "iou-over-first-area",
        "box_iou",
        {"area_A[:, None] + area_B - intersection": "area_A[:, None] + 0 * area_B"},
        "the intersection is divided by the first box's area",
        "The union is all that either box covers, so neither box is special.",
    ),
    Mistake(
        "iou-zero-over-zero",
        "box_iou",
        {"np.where(union > 0, union, 1)": "union"},
        "0 is divided by 0",
        "Two boxes with no area have no union either.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "iou-integer-result",
        "box_iou",
        {
            "intersection / np.where(union > 0, union, 1)": (
                "(intersection / np.where(union > 0, union, 1)).astype(A.dtype)"
            )
        },
        "the result is stored in the dtype of the boxes",
        "An array of integers cannot hold a fraction. Look at how you make the result.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "iou-empty-crashes",
        "box_iou",
        {"top_left = np": "A, B = np.stack(list(A)), np.stack(list(B)); top_left = np"},
        "the code assumes that there is at least one box",
        "A detector may find nothing. An array can have a side of length 0.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "nms-lowest-first",
        "nms",
        {"np.argsort(-scores": "np.argsort(scores"},
        "the lowest score is visited first",
        "Which way round does numpy sort?",
    ),
    Mistake(
        "nms-removed-boxes-suppress",
        "nms",
        {
            "overlaps[i, kept].any()": (
                "any(overlaps[i, j] for j, s in enumerate(scores) if (-s, j) < (-scores[i], i))"
            )
        },
        "boxes that were removed still remove others",
        "Picture three boxes in a row, where only neighbours overlap. The middle one goes first.",
        named_by="cases",
    ),
    Mistake(
        "nms-last-kept-only",
        "nms",
        {"overlaps[i, kept]": "overlaps[i, kept[-1:]]"},
        "each box is compared only with the last one kept",
        "Boxes that are next to each other in score need not be near each other in the image.",
        named_by="cases",
    ),
    Mistake(
        "nms-sorted-indices",
        "nms",
        {
            "np.array(kept, dtype=int)": (
                'np.argsort(np.argsort(-scores, kind="stable"))[np.array(kept, dtype=int)]'
            )
        },
        "the indices point into the sorted boxes",
        "The caller has the boxes in their first order, and never sees your sorted copy.",
    ),
    Mistake(
        "nms-ties-reversed",
        "nms",
        {'np.argsort(-scores, kind="stable")': 'np.argsort(scores, kind="stable")[::-1]'},
        "of equal scores, the higher index is visited first",
        "Reversing a sorted list reverses its ties too. Read about stable sorts.",
        edge=True,
    ),
    Mistake(
        "nms-empty-crashes",
        "nms",
        {"kept: list[int] = []": "kept = [np.argmax(scores)]"},
        "the best box is picked before asking whether there is one",
        "An image may have no detections, and then no score is the highest.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "nms-in-place",
        "nms",
        {"kept.append(i)": "kept.append(i); scores[i] = -np.inf"},
        "visited boxes are crossed off in the caller's scores",
        IN_PLACE,
        named_by="property",
    ),
    Mistake(
        "match-counts-duplicates",
        "match_detections",
        {"iou[:, claimed] = 0": "pass"},
        "a true box can be claimed many times",
        "Finding one object twice is one hit and one false alarm.",
    ),
    Mistake(
        "match-given-order",
        "match_detections",
        {"np.argsort(-scores)": "range(len(scores))"},
        "the detections are visited in the order given",
        "When two detections want one true box, the more confident one has first pick.",
    ),
    Mistake(
        "match-first-not-best",
        "match_detections",
        {"np.argmax(iou[i])": "np.argmax(iou[i] > min_iou)"},
        "a detection claims the first true box that is close enough",
        "Claiming a poorer fit can rob another detection. The order of truth should not matter.",
    ),
    Mistake(
        "match-sorted-result",
        "match_detections",
        {"return hits": "return hits[np.argsort(-scores)]"},
        "the hits are returned in order of score",
        "The caller pairs each hit with the box and the score at the same index.",
    ),
    Mistake(
        "match-no-truth-crashes",
        "match_detections",
        {"np.any(iou[i] > min_iou)": "iou[i].max() > min_iou"},
        "the best true box is picked before asking whether there is one",
        "In an image with no objects, every detection is a false alarm.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "ap-not-interpolated",
        "average_precision",
        {"interpolated[ranked]": "precision[ranked]"},
        "the precision is not interpolated",
        "If going further down the ranking gives a better precision, that one counts.",
    ),
    Mistake(
        "ap-interpolates-forwards",
        "average_precision",
        {"accumulate(precision[::-1])[::-1]": "accumulate(precision)"},
        "each rank takes the best precision before it",
        "The interpolated curve never rises. Each point looks towards higher recall.",
    ),
    Mistake(
        "ap-ignores-missed",
        "average_precision",
        {"sum() / num_objects": "sum() / max(hits.sum(), 1)"},
        "recall is measured against the hits",
        "An object that is never found must lower the result.",
    ),
    Mistake(
        "ap-unsorted",
        "average_precision",
        {"hits[np.argsort(-scores)]": "hits"},
        "the detections are not ranked by score",
        "The curve is what you get by lowering a threshold on the score.",
    ),
    Mistake(
        "ap-no-hits-nan",
        "average_precision",
        {"interpolated[ranked].sum()": "interpolated[ranked].mean() * ranked.sum()"},
        "a mean is taken over no hits",
        "With no hits the recall stays at 0, so the curve has no width.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "windows-stop-short",
        "sliding_windows",
        {"height - size + 1": "height - size", "width - size + 1": "width - size"},
        "the windows that touch the right or bottom border are left out",
        "An image of the window's own size has one window. A range leaves out its end.",
        named_by="cases",
    ),
    Mistake(
        "windows-by-columns",
        "sliding_windows",
        {"for y in ys for x in xs": "for x in xs for y in ys"},
        "the windows go down each column first",
        "In reading order, which coordinate changes fastest?",
    ),
    Mistake(
        "windows-at-least-one",
        "sliding_windows",
        {
            "height - size + 1": "max(height - size, 0) + 1",
            "width - size + 1": "max(width - size, 0) + 1",
        },
        "there is always a window at (0, 0)",
        "The first window must fit in the image too.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "windows-count-towards-zero",
        "sliding_windows",
        {
            "height - size + 1": "(int((height - size) / stride) + 1) * stride",
            "width - size + 1": "(int((width - size) / stride) + 1) * stride",
        },
        "the number of windows is rounded towards zero, not down",
        "`int(-0.5)` is 0, and `-1 // 2` is -1.",
        edge=True,
        named_by="cases",
    ),
    Mistake(
        "detect-no-nms",
        "detect",
        {"nms(boxes, scores, max_iou)": "np.argsort(-scores)"},
        "overlapping windows are all reported",
        "A window a few pixels from a good one scores well too, but it shows the same object.",
        named_by="cases",
    ),
    Mistake(
        "detect-no-threshold",
        "detect",
        {"confident = scores > min_score": "confident = scores > -np.inf"},
        "windows below min_score are reported too",
        "Suppression keeps the best window of every region, even a region with nothing in it.",
        named_by="cases",
    ),
    Mistake(
        "detect-stale-indices",
        "detect",
        {"return boxes[kept]": "return windows[kept]"},
        "the indices from nms are used on all of the windows",
        "Indices only make sense in the array that nms was given.",
    ),
    Mistake(
        "detect-in-place",
        "detect",
        {"kept = nms": "image -= image.mean(); kept = nms"},
        "the caller's image is written to",
        IN_PLACE,
        named_by="property",
    ),
    Mistake(
        "detect-nothing-crashes",
        "detect",
        {"kept = nms": "boxes = np.stack(list(boxes)); kept = nms"},
        "the code assumes that some window is confident",
        "A scene may have no objects in it.",
        edge=True,
        named_by="property",
    ),
]

SEGMENTATION = [
    Mistake(
        "confusion-transposed",
        "confusion_matrix",
        {"(truth, predicted), 1": "(predicted, truth), 1"},
        "the rows are the predicted classes",
        "Each row should add up to the number of pixels that truly have its class.",
    ),
    Mistake(
        "confusion-counts-once",
        "confusion_matrix",
        {"np.add.at(confusion, (truth, predicted), 1)": "confusion[truth, predicted] += 1"},
        "each pair of classes is counted at most once",
        "With arrays as indices, += writes to a repeated position only once.",
    ),
    Mistake(
        "confusion-counts-in-uint8",
        "confusion_matrix",
        {"dtype=int": "dtype=truth.dtype"},
        "the counts have the labels' dtype",
        "A label is small, but a count of pixels is not.",
        edge=True,
    ),
    Mistake(
        "confusion-wraps-uint8",
        "confusion_matrix",
        {"(confusion, (truth, predicted)": "(confusion.ravel(), truth * num_classes + predicted"},
        "the two labels are combined in uint8",
        "Each label fits in uint8, but a number made from both may not.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "accuracy-per-class",
        "pixel_accuracy",
        {"np.trace(confusion) / confusion.sum()": "np.mean(np.diag(confusion) / confusion.sum(1))"},
        "the accuracies of the classes are averaged",
        "Here every pixel has the same weight, so a large class counts for more.",
    ),
    Mistake(
        "miou-double-counts",
        "mean_iou",
        {"confusion.sum(axis=1) - intersection": "confusion.sum(axis=1)"},
        "the union counts the right pixels twice",
        "A perfect prediction scores 1. Which entry is in both a class's row and its column?",
    ),
    Mistake(
        "miou-is-recall",
        "mean_iou",
        {"/ union[present]": "/ np.maximum(confusion.sum(axis=1), 1)[present]"},
        "the union holds only the class's true pixels",
        "Painting a class where it does not belong must cost that class something.",
    ),
    Mistake(
        "miou-pooled",
        "mean_iou",
        {"np.mean(intersection[present] / union[present])": "intersection.sum() / union.sum()"},
        "the classes are added up before dividing",
        "The point of this measure is that a small class counts as much as a large one.",
    ),
    Mistake(
        "miou-absent-is-zero",
        "mean_iou",
        {"intersection[present] / union[present]": "intersection / np.maximum(union, 1)"},
        "a class that is in neither image counts as 0",
        "A perfect prediction should score 1, even if the picture lacks some classes.",
        edge=True,
    ),
    Mistake(
        "miou-skips-missed-classes",
        "mean_iou",
        {"union > 0": "intersection > 0"},
        "classes with an IoU of 0 are left out",
        "A class that is missed altogether should pull the mean down.",
        edge=True,
    ),
    Mistake(
        "miou-in-place",
        "mean_iou",
        {
            "intersection = np.diag(confusion)": (
                "intersection = np.diag(confusion).copy(); np.fill_diagonal(confusion, 0)"
            ),
            "- intersection": "+ intersection",
        },
        "the diagonal is erased in the caller's matrix",
        IN_PLACE,
        named_by="property",
    ),
]

TRACKING = [
    Mistake(
        "link-shares-previous",
        "link_boxes",
        {"iou[old, :] = 0": "pass"},
        "two current boxes can continue the same previous box",
        "An object cannot be in two places. A link uses up both of its boxes.",
    ),
    Mistake(
        "link-in-given-order",
        "link_boxes",
        {
            "np.unravel_index(np.argmax(iou), iou.shape)": (
                "iou[:, (first := (iou > min_iou).any(axis=0).argmax())].argmax(), first"
            )
        },
        "the current boxes take turns to pick, in the order given",
        "A box that comes later may fit better. The best pair of all is linked first.",
    ),
    Mistake(
        "link-any-overlap",
        "link_boxes",
        {"iou > min_iou": "iou > 0"},
        "any overlap is enough for a link",
        "A new object that brushes past an old one's place is still a new object.",
    ),
    Mistake(
        "link-empty-crashes",
        "link_boxes",
        {"np.any(iou > min_iou)": "iou.max() > min_iou"},
        "the best pair is picked before asking whether there is one",
        "If either frame has no boxes, there are no pairs.",
        edge=True,
        named_by="property",
    ),
    Mistake(
        "track-index-as-id",
        "track",
        {"frame_ids.append(ids[-1][link])": "frame_ids.append(link)"},
        "a link is used as an id",
        "A link is a place in the previous frame. Which object was in that place?",
    ),
    Mistake(
        "track-zero-is-no-link",
        "track",
        {"link >= 0": "link > 0"},
        "a link to box 0 is taken for no link",
        "Which value means that a box continues nothing?",
    ),
    Mistake(
        "track-reuses-ids",
        "track",
        {"frame_ids = []": "frame_ids = []; next_id = max(ids[-1], default=next_id - 1) + 1"},
        "new ids follow on from the previous frame's highest",
        "An object that has left the picture still owns its id.",
    ),
    Mistake(
        "track-skips-empty-frames",
        "track",
        {
            "link_boxes(frames[t - 1], ": "link_boxes(frames[last], ",
            "frame_ids = []": (
                "frame_ids = []; last = max((s for s in range(t) if len(frames[s])), default=0)"
            ),
            "ids[-1][link]": "ids[last][link]",
        },
        "tracks carry on across an empty frame",
        "This tracker remembers only the frame just before, even if that frame is empty.",
        edge=True,
    ),
    Mistake(
        "track-in-place",
        "track",
        {"return ids": "frames.pop(0); return ids"},
        "frames are taken out of the caller's list",
        "A list is shared with the caller, just as an array is.",
        named_by="property",
    ),
]

MISTAKES = EDGES + DETECTION + SEGMENTATION + TRACKING
