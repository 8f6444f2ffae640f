"""Makes and frees frames, code and threads as fast as it can. A thread outlives the script."""
import asyncio
import os
import threading


class Point:
    def __init__(self, x):
        self.x = x


def deep(n):
    if not n:
        raise ValueError
    return sorted([n], key=lambda k: deep(k - 1)) if n % 9 == 0 else deep(n - 1)


def numbers(n):
    yield from (Point(i).x for i in range(n))


async def task(n):
    await asyncio.sleep(0)
    return n


def work(rounds):
    total = 0
    for i in range(rounds):
        try:
            deep(150)
        except ValueError:
            total += sum(numbers(50)) + eval(f"(lambda: {i})()")
    return total


def for_ever():
    while True:
        os.stat(__file__)
        work(1)


threading.Thread(target=for_ever, daemon=True).start()
results = []
threads = [threading.Thread(target=lambda: results.append(work(20))) for _ in range(8)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(work(100), sum(results), sum(asyncio.run(task(i)) for i in range(5)))
