// Stands in for g++.exe. It sends its folder, its include path and its arguments to the tests, which compile.
#include <winsock2.h>

#include <cstdio>
#include <cstdlib>
#include <string>

int wmain(int count, wchar_t** words) {
    wchar_t folder[4096];
    const wchar_t* includes = _wgetenv(L"CPLUS_INCLUDE_PATH");
    std::wstring order = std::wstring(_wgetcwd(folder, 4096)) + L'\0' + (includes ? includes : L"") + L';';
    for (int i = 1; i < count; i++) order += L'\0' + std::wstring(words[i]);
    std::string bytes(4 * order.size(), '\0');
    bytes.resize(WideCharToMultiByte(CP_UTF8, 0, order.data(), order.size(), bytes.data(), bytes.size(), 0, 0));

    WSADATA version;
    WSAStartup(MAKEWORD(2, 2), &version);
    const SOCKET line = socket(AF_INET, SOCK_STREAM, 0);
    sockaddr_in address{AF_INET, htons(PORT)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    connect(line, reinterpret_cast<sockaddr*>(&address), sizeof address);
    send(line, bytes.data(), bytes.size(), 0);
    shutdown(line, SD_SEND);
    char status = 1, output[4096];
    recv(line, &status, 1, 0);
    for (int size; (size = recv(line, output, sizeof output, 0)) > 0;) std::fwrite(output, 1, size, stderr);
    return status;
}
