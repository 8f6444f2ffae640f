"""Spends SECONDS of CPU time in each of several kinds of function, and prints what each took."""
import multiprocessing
import os
import sys
import threading
import time

SECONDS = float(sys.argv[1])


def report(name, start):
    os.write(1, f"{name} took {time.thread_time() - start}\n".encode())


def plain():
    start = time.thread_time()
    while time.thread_time() - start < 2 * SECONDS:
        sum(range(200000))  # PLAIN
    report("plain", start)


def generator():
    start = time.thread_time()
    while time.thread_time() - start < SECONDS:
        for i in range(20000):
            i = i * i % 7
        yield i
    report("generator", start)


class Grid:
    def größe(self):
        start = time.thread_time()
        while time.thread_time() - start < SECONDS:
            for i in range(20000):
                i = i * i % 7
        report("größe", start)


def in_thread():
    start = time.thread_time()
    while time.thread_time() - start < SECONDS:
        for i in range(20000):
            i = i * i % 7
    report("in_thread", start)


def in_child():
    start = time.thread_time()
    while time.thread_time() - start < SECONDS:
        for i in range(20000):
            i = i * i % 7
    report("in_child", start)


def save():
    with open("data", "wb", buffering=0) as file:
        for _ in range(30):
            file.write(b"12345678")  # FIRST WRITE
            file.write(b"1234")  # SECOND WRITE
            file.write(b"1234")


def nap():
    time.sleep(SECONDS)


def main():
    thread = threading.Thread(target=in_thread)
    thread.start()
    plain()
    max(generator())
    Grid().größe()
    thread.join()
    child = multiprocessing.Process(target=in_child)
    child.start()
    child.join()
    save()
    nap()


if __name__ == "__main__":
    main()
