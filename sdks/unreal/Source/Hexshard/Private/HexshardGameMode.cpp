#include "HexshardGameMode.h"

#include "Engine/World.h"
#include "GameFramework/Pawn.h"
#include "HexshardPlayerController.h"
#include "HexshardPlayerState.h"
#include "Kismet/GameplayStatics.h"
#include "Misc/CommandLine.h"
#include "Misc/Parse.h"

DEFINE_LOG_CATEGORY_STATIC(LogHexshard, Log, All);

namespace
{
/** How long a client has to load the map once its token is accepted. */
constexpr double LoadingSeconds = 120;
/** Time for a last RPC to arrive. */
constexpr float FarewellSeconds = 2;

std::string TokenIn(const FString& Options)
{
	return hexshard::Utf8(UGameplayStatics::ParseOption(Options, TEXT("VisitToken")));
}
} // namespace

AHexshardGameMode::AHexshardGameMode()
{
	PrimaryActorTick.bCanEverTick = true;
	PlayerControllerClass = AHexshardPlayerController::StaticClass();
	PlayerStateClass = AHexshardPlayerState::StaticClass();
}

void AHexshardGameMode::BeginPlay()
{
	Super::BeginPlay();
	if (GetNetMode() != NM_DedicatedServer)
	{
		return;
	}
	FString Host = TEXT("127.0.0.1");
	FParse::Value(FCommandLine::Get(), TEXT("HexshardHost="), Host);
	const std::string Advertised = hexshard::Utf8(Host);
	HsServerConfig Config{};
	Config.host = Advertised.c_str();
	Config.port = static_cast<uint16>(GetWorld()->URL.Port);
	auto Created = hexshard::Server::create(Config);
	Server = std::move(*Created);
	if (!Created)
	{
		UE_LOG(LogHexshard, Error, TEXT("%s"), *hexshard::Text(Created.message));
		FPlatformMisc::RequestExitWithStatus(false, 2);
	}
}

void AHexshardGameMode::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	const double Now = FPlatformTime::Seconds();
	MovePlayers();
	while (const auto Event = Server.poll())
	{
		if (!Logins.handle(*Event, Now))
		{
			HandleEvent(*Event);
		}
	}
	Logins.give_up(Server, Now - LoadingSeconds);
	TendChunks(2);
	if (ExitAt.IsSet() && Now >= ExitAt.GetValue())
	{
		FPlatformMisc::RequestExitWithStatus(false, ExitCode);
	}
}

void AHexshardGameMode::EndPlay(const EEndPlayReason::Type Reason)
{
	// As on SIGTERM. There are no more frames, so the drain is waited for here.
	while (!ExitAt.IsSet() && Server.drain())
	{
		if (const auto Event = Server.poll())
		{
			HandleEvent(*Event);
		}
		else
		{
			FPlatformProcess::Sleep(0.005f);
		}
	}
	Server = hexshard::Server();
	Super::EndPlay(Reason);
}

void AHexshardGameMode::PreLoginAsync(const FString& Options, const FString& Address, const FUniqueNetIdRepl& UniqueId,
                                      const FOnPreLoginCompleteDelegate& OnComplete)
{
	FString Error;
	PreLogin(Options, Address, UniqueId, Error);
	if (!Error.IsEmpty() || GetNetMode() != NM_DedicatedServer)
	{
		OnComplete.ExecuteIfBound(Error);
		return;
	}
	Logins.begin(Server, TokenIn(Options),
	             [OnComplete](const std::string& Refusal) { OnComplete.ExecuteIfBound(hexshard::Text(Refusal)); });
}

FString AHexshardGameMode::InitNewPlayer(APlayerController* NewPlayerController, const FUniqueNetIdRepl& UniqueId,
                                         const FString& Options, const FString& Portal)
{
	const FString Error = Super::InitNewPlayer(NewPlayerController, UniqueId, Options, Portal);
	if (!Error.IsEmpty() || GetNetMode() != NM_DedicatedServer)
	{
		return Error;
	}
	const auto Number = Logins.finish(TokenIn(Options));
	if (!Number)
	{
		return TEXT("token_invalid: join again");
	}
	auto* Controller = CastChecked<AHexshardPlayerController>(NewPlayerController);
	Controller->Number = *Number;
	Controllers.Add(*Number, Controller);
	FillState(Controller);
	return FString();
}

void AHexshardGameMode::RestartPlayer(AController* NewPlayer)
{
	auto* Controller = Cast<AHexshardPlayerController>(NewPlayer);
	const auto Player = Server.player(Controller ? Controller->Number : 0);
	if (!Player)
	{
		Super::RestartPlayer(NewPlayer);
		return;
	}
	// Clear of the ground, until PutPawn knows the pawn's height.
	const FVector Above = hexshard::Vector(hexshard::UnrealFrame::location_of(Player->body, 100));
	RestartPlayerAtTransform(Controller, FTransform(Above));
	PutPawn(Controller);
}

void AHexshardGameMode::Logout(AController* Exiting)
{
	auto* Controller = Cast<AHexshardPlayerController>(Exiting);
	if (Controller && Controllers.Remove(Controller->Number) > 0)
	{
		Server.release(Controller->Number);
	}
	Super::Logout(Exiting);
}

void AHexshardGameMode::Await(AHexshardPlayerController* Asker, int32 Tag,
                              const hexshard::Result<hexshard::Request>& Request)
{
	if (Request)
	{
		Askers.Add(*Request, {Asker, Tag});
	}
	else
	{
		Asker->ClientAnswer(Tag, hexshard::Text(Request.code), hexshard::Text(Request.message));
	}
}

void AHexshardGameMode::HandleEvent(const hexshard::Event& Event)
{
	AHexshardPlayerController* Who = Controllers.FindRef(Event.who);
	AHexshardPlayerController* Target = Controllers.FindRef(Event.target);
	const FString Code = hexshard::Text(Event.code), Line = hexshard::Text(Event.text);
	TPair<TWeakObjectPtr<AHexshardPlayerController>, int32> Asker;
	if (Askers.RemoveAndCopyValue(Event.request, Asker) && Asker.Key.IsValid())
	{
		Asker.Key->ClientAnswer(Asker.Value, Code, Line);
	}
	else if (Event.kind == HS_EVENT_KIND_CLOSED)
	{
		UE_LOG(LogHexshard, Log, TEXT("closed: %s (%s)"), *Line, *Code);
		ExitCode = Event.code == "left" ? 0 : 1;
		ExitAt = FPlatformTime::Seconds() + FarewellSeconds;
	}
	else if (Event.kind == HS_EVENT_KIND_CHUNK_CHANGED)
	{
		RefreshChunk(Event.cell);
	}
	else if (Event.kind == HS_EVENT_KIND_CHAT)
	{
		for (const auto& Entry : Controllers)
		{
			if (const auto Blocked = Server.has_blocked(Entry.Key, Event.who); Blocked && !*Blocked)
			{
				Entry.Value->ClientLine(hexshard::Text(Event.name), Line);
			}
		}
	}
	else if (Event.kind == HS_EVENT_KIND_WHISPER && Target)
	{
		Target->ClientLine(hexshard::Text(Event.name), Line);
	}
	if (!Who)
	{
		return;
	}
	switch (Event.kind)
	{
	case HS_EVENT_KIND_CROSSED:
		Who->ClientTravel(hexshard::Text(Event.seat.travel_url), TRAVEL_Absolute);
		Forget(Who);
		break;
	case HS_EVENT_KIND_DEPARTED:
		Who->ClientDeparted(Code, Line);
		Forget(Who);
		break;
	case HS_EVENT_KIND_BORDER:
	case HS_EVENT_KIND_NOTICE:
		if (!Line.IsEmpty())
		{
			Who->ClientLine(FString(), Line);
		}
		break;
	case HS_EVENT_KIND_SWING:
		FillState(Target);
		OnSwing(Who, Target, static_cast<int32>(Event.number));
		break;
	case HS_EVENT_KIND_WARPED:
		PutPawn(Who);
		FillState(Who);
		break;
	case HS_EVENT_KIND_PLAYER_CHANGED:
		FillState(Who);
		break;
	default:
		break;
	}
}

void AHexshardGameMode::FillState(AHexshardPlayerController* Controller)
{
	if (const auto Player = Server.player(Controller ? Controller->Number : 0))
	{
		Controller->GetPlayerState<AHexshardPlayerState>()->Fill(*Player, *Server.zone());
	}
}

void AHexshardGameMode::Forget(AHexshardPlayerController* Controller)
{
	Controllers.Remove(Controller->Number);
	Controller->Number = 0;
	Controller->SetLifeSpan(FarewellSeconds);
	if (APawn* Pawn = Controller->GetPawn())
	{
		Pawn->Destroy();
	}
}
