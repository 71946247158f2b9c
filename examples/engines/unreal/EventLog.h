// Writes Saved/Logs/events.csv for `waybench audit`. Use it from one module, on the game thread.
// In the editor, the file holds every play session since the editor started.

#pragma once

#include "CoreMinimal.h"
#include "Engine/World.h"
#include "HAL/FileManager.h"
#include "Misc/FileHelper.h"
#include "Misc/Paths.h"

class FEventLog {
 public:
  static void Add(const UWorld* World, const FString& Event, const FString& Entity,
                  const FString& Target = FString()) {
    const FString Names = Quote(Entity) + TEXT(",") + Quote(Target);
    if (Event == TEXT("claim")) {
      Held.Add(Names);
      Ended.Remove(Names);
    } else if (Event == TEXT("release")) {
      Held.Remove(Names);
      if (Ended.Remove(Names) > 0) return;
    }
    Write(World, Event, Names);
  }

  // Call it when the table of claims is destroyed. The game's own release of one may still follow.
  static void ReleaseAll(const UWorld* World) {
    for (const FString& Names : Held) {
      Write(World, TEXT("release"), Names);
      Ended.Add(Names);
    }
    Held.Empty();
  }

 private:
  // The open claims, and those that ReleaseAll ended.
  static inline TSet<FString> Held, Ended;
  static inline bool bStarted = false;

  static FString Quote(const FString& Text) {
    return TEXT("\"") + Text.Replace(TEXT("\""), TEXT("\"\"")) + TEXT("\"");
  }

  static void Write(const UWorld* World, const FString& Event, const FString& Names) {
    const FString Row = FString::Printf(TEXT("%s%llu,%.6f,%s,%s\n"),
                                        bStarted ? TEXT("") : TEXT("tick,time,event,entity,target\n"),
                                        GFrameCounter, World->GetTimeSeconds(), *Event, *Names);
    FFileHelper::SaveStringToFile(Row, *(FPaths::ProjectLogDir() / TEXT("events.csv")),
                                  FFileHelper::EEncodingOptions::ForceUTF8WithoutBOM,
                                  &IFileManager::Get(), bStarted ? FILEWRITE_Append : FILEWRITE_None);
    bStarted = true;
  }
};
