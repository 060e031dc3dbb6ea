"""Plain loops and lists."""

import math

KERNEL = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]


def sobel(image):
    H, W = len(image), len(image[0])
    gx = [[0.0] * W for _ in range(H)]
    gy = [[0.0] * W for _ in range(H)]
    for y in range(H):
        for x in range(W):
            for i in range(3):
                for j in range(3):
                    pixel = float(
                        image[min(max(y + i - 1, 0), H - 1)][min(max(x + j - 1, 0), W - 1)]
                    )
                    gx[y][x] += KERNEL[i][j] * pixel
                    gy[y][x] += KERNEL[j][i] * pixel
    return gx, gy


def gradient_direction(gx, gy):
    result = []
    for row_x, row_y in zip(gx, gy, strict=True):
        result.append([])
        for x, y in zip(row_x, row_y, strict=True):
            angle = math.degrees(math.atan2(y, x))
            if angle < 0:
                angle += 180
            if angle < 22.5 or angle >= 157.5:
                result[-1].append(0)
            elif angle < 67.5:
                result[-1].append(1)
            elif angle < 112.5:
                result[-1].append(2)
            else:
                result[-1].append(3)
    return result


def thin(magnitude, direction):
    H, W = len(magnitude), len(magnitude[0])
    result = [[0] * W for _ in range(H)]
    for y in range(H):
        for x in range(W):
            dy, dx = [(0, 1), (1, 1), (1, 0), (1, -1)][direction[y][x]]
            result[y][x] = magnitude[y][x]
            for i, j in [(y + dy, x + dx), (y - dy, x - dx)]:
                if 0 <= i < H and 0 <= j < W and magnitude[i][j] > magnitude[y][x]:
                    result[y][x] = 0
    return result


def hysteresis(magnitude, low, high):
    H, W = len(magnitude), len(magnitude[0])
    edges = [[bool(value >= high) for value in row] for row in magnitude]
    changed = True
    while changed:
        changed = False
        for y in range(H):
            for x in range(W):
                if edges[y][x] or magnitude[y][x] < low:
                    continue
                for i in (y - 1, y, y + 1):
                    for j in (x - 1, x, x + 1):
                        if 0 <= i < H and 0 <= j < W and edges[i][j]:
                            edges[y][x] = changed = True
    return edges


def canny(image, low, high):
    gx, gy = sobel(image)
    magnitude = [
        [math.sqrt(gx[y][x] ** 2 + gy[y][x] ** 2) for x in range(len(gx[0]))]
        for y in range(len(gx))
    ]
    return hysteresis(thin(magnitude, gradient_direction(gx, gy)), low, high)
