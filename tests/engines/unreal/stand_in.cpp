// The few parts of Unreal that EventLog.h uses, and a game that writes ../expected.csv through it.
// The engine's headers are empty files, which engines.sh makes.

#include <cstdio>
#include <fstream>
#include <regex>
#include <set>
#include <string>

#define TEXT(text) text

struct FString {
  std::string Text;
  FString(const char* From = "") : Text(From) {}
  const char* operator*() const { return Text.c_str(); }
  bool operator==(const char* Other) const { return Text == Other; }
  bool operator<(const FString& Other) const { return Text < Other.Text; }
  friend FString operator+(const FString& A, const FString& B) { return (A.Text + B.Text).c_str(); }
  FString operator/(const char* Name) const { return *this + "/" + Name; }
  FString Replace(const char* From, const char* To) const {
    return std::regex_replace(Text, std::regex(From), To).c_str();
  }
  template <typename... Values>
  static FString Printf(const char* Format, Values... Arguments) {
    char Buffer[256];
    std::snprintf(Buffer, sizeof Buffer, Format, Arguments...);
    return Buffer;
  }
};

template <typename T>
struct TSet : std::set<T> {
  void Add(const T& Item) { this->insert(Item); }
  int Remove(const T& Item) { return static_cast<int>(this->erase(Item)); }
  void Empty() { this->clear(); }
};

unsigned long long GFrameCounter = 0;

struct UWorld {
  double GetTimeSeconds() const { return static_cast<double>(GFrameCounter) / 2; }
};

struct FPaths {
  static FString ProjectLogDir() { return "."; }
};

enum EFileWrite { FILEWRITE_None, FILEWRITE_Append };

struct IFileManager {
  static IFileManager& Get() {
    static IFileManager Manager;
    return Manager;
  }
};

struct FFileHelper {
  enum class EEncodingOptions { ForceUTF8WithoutBOM };
  static void SaveStringToFile(const FString& Text, const char* Path, EEncodingOptions,
                               IFileManager*, unsigned Flags) {
    std::ofstream(Path, Flags == FILEWRITE_Append ? std::ios::app : std::ios::trunc) << *Text;
  }
};

#include "EventLog.h"

int main() {
  const UWorld World;
  const FString Gate = "the \"old\" gate, café";
  FEventLog::Add(&World, "claim", "a", Gate);
  GFrameCounter++;  // It goes to the pool.
  FEventLog::Add(&World, "removed", "a");
  FEventLog::Add(&World, "release", "a", Gate);
  GFrameCounter++;
  FEventLog::Add(&World, "spawn", "a");
  FEventLog::Add(&World, "claim", "a", Gate);
  GFrameCounter++;  // The level changes, and the guard releases after its table has gone.
  FEventLog::ReleaseAll(&World);
  FEventLog::Add(&World, "release", "a", Gate);
  FEventLog::Add(&World, "removed", "a");
  GFrameCounter++;
  FEventLog::Add(&World, "claim", "b", Gate);
  GFrameCounter++;  // The game quits.
  FEventLog::Add(&World, "removed", "b");
  FEventLog::ReleaseAll(&World);
}
